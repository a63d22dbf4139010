-- What the classes offer, and how their methods take arguments.
-- Each name ends with how sure the fact is: (D) documented by Roblox, (L) recorded on a live server,
-- (R) reported by developers, (A) assumed.
local MemoryStoreService = game:GetService("MemoryStoreService")
local sorted = MemoryStoreService:GetSortedMap("Sorted")
local hashed = MemoryStoreService:GetHashMap("Hashed")
local queue = MemoryStoreService:GetQueue("Queue")

describe("the classes", function()
	it.each({
		{ "MemoryStoreService", MemoryStoreService, "GetSortedMap GetHashMap GetQueue" },
		{ "MemoryStoreSortedMap", sorted, "SetAsync GetAsync UpdateAsync RemoveAsync GetRangeAsync GetSizeAsync" },
		{ "MemoryStoreHashMap", hashed, "SetAsync GetAsync UpdateAsync RemoveAsync ListItemsAsync" },
		{ "MemoryStoreHashMapPages", hashed:ListItemsAsync(1), "GetCurrentPage AdvanceToNextPageAsync" },
		{ "MemoryStoreQueue", queue, "AddAsync ReadAsync RemoveAsync GetSizeAsync" },
	})("%s is an Instance with its methods (D)", function(class, object, methods)
		expect({ typeof(object), object.ClassName }).toEqual({ "Instance", class })
		for method in methods:gmatch("%w+") do
			expect(object[method]).toEqual(expect.any("function"))
		end
	end)

	it("have methods that are plain values (D)", function()
		sorted:SetAsync("k", "v", 60, 3)
		expect({ pcall(sorted.GetAsync, sorted, "k") }).toEqual({ true, "v", 3 })
	end)

	it("yield in every Async method (D)", function()
		local pages = hashed:ListItemsAsync(1)
		local calls = {
			{ sorted.GetRangeAsync, sorted, "Ascending", 1 },
			{ sorted.GetSizeAsync, sorted },
			{ hashed.ListItemsAsync, hashed, 1 },
			{ pages.AdvanceToNextPageAsync, pages },
			{ queue.AddAsync, queue, 1, 60 },
			{ queue.ReadAsync, queue, 1, false, 0 },
			{ queue.RemoveAsync, queue, "id" },
			{ queue.GetSizeAsync, queue },
		}
		for _, map in { sorted, hashed } do
			table.insert(calls, { map.SetAsync, map, "k", 1, 60 })
			table.insert(calls, { map.GetAsync, map, "k" })
			table.insert(calls, { map.UpdateAsync, map, "k", function() end, 60 })
			table.insert(calls, { map.RemoveAsync, map, "k" })
		end
		for _, call in calls do
			expect(coroutine.status(task.spawn(unpack(call)))).toBe("suspended")
		end
	end)

	it("have no distributed counter yet (L)", function()
		local _, problem = pcall(MemoryStoreService.GetDistributedCounter, MemoryStoreService, "c")
		expect(problem).toBe("MemoryStoreDistributedCounter is not enabled.")
	end)

	it("keep each kind's names apart (A)", function()
		MemoryStoreService:GetSortedMap("Same"):SetAsync("k", 1, 60)
		expect(MemoryStoreService:GetHashMap("Same"):GetAsync("k")).toBeNil()
	end)
end)

describe("a Player", function()
	it("has a UserId, a Name, a DisplayName and a User (D)", function()
		local player = game:GetService("Players"):GetPlayers()[1]
		expect({ type(player.UserId), type(player.Name), type(player.DisplayName), type(player.User.Id) })
			.toEqual({ "number", "string", "string", "number" })
	end)
end)

describe("a parameter", function()
	it.each({
		{ 12, "12" },
		{ 0.1, "0.10000000000000000555" },
		{ workspace, "Instance" },
		{ { 1 }, "{}" },
		{ true, "true" },
	})("of type string takes %s as %s (R)", function(given, key)
		sorted:SetAsync(given, 1, 60)
		expect(sorted:GetRangeAsync(Enum.SortDirection.Ascending, 1)[1].key).toBe(key)
	end)

	it.each({ Enum.SortDirection.Descending, "Descending", 1 })("of an Enum type takes %s (R)", function(direction)
		sorted:SetAsync("a", 1, 60)
		sorted:SetAsync("b", 1, 60)
		expect(sorted:GetRangeAsync(direction, 1)[1].key).toBe("b")
	end)
end)
