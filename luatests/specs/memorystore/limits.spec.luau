-- Quotas and what counts against them. The letters after each name are explained in surface.spec.luau.
local memstage = require("@memstage")
local MemoryStoreService = game:GetService("MemoryStoreService")
local sorted = MemoryStoreService:GetSortedMap("Sorted")
local hashed = MemoryStoreService:GetHashMap("Hashed")
local queue = MemoryStoreService:GetQueue("Queue")

local function statusOf(...)
	local ok, problem = pcall(...)
	return if ok then "Success" else problem:match("%w+")
end

-- Repeats a call until it fails, and gives how often it succeeded and the status that stopped it.
local function exhaust(...)
	memstage.setLatency(0.001)
	for served = 0, 40_000 do
		local status = statusOf(...)
		if status ~= "Success" then
			return { served, status }
		end
	end
	error("no limit was reached")
end

local function one()
	return 1
end

describe("the game's requests", function()
	it("are limited to 1,000 units a minute, and 120 for each player (D)", function()
		expect(exhaust(sorted.GetAsync, sorted, "k")).toEqual({ 1000 + 120 * 20, "TotalRequestsOverLimit" })
	end)

	it("are counted over a sliding minute, and cost nothing if refused (A)", function()
		memstage.setLimits({ gameUnits = 2, unitsPerPlayer = 0 })
		sorted:GetAsync("k")
		task.wait(30)
		expect(exhaust(sorted.GetAsync, sorted, "k")[1]).toBe(1)
		task.wait(31)
		expect(exhaust(sorted.GetAsync, sorted, "k")[1]).toBe(1)
		expect(memstage.usage().units).toBe(3)
	end)

	it("follow the minute's peak of players (A)", function()
		memstage.removePlayer(memstage.addPlayer())
		task.wait(58)
		expect(memstage.usage().unitQuota).toBe(1000 + 120 * 21)
		task.wait(4)
		expect(memstage.usage().unitQuota).toBe(1000 + 120 * 20)
	end)
end)

describe("a server that met a rate limit", function()
	local function provoke()
		memstage.setLimits({ gameUnits = 1, unitsPerPlayer = 0 })
		exhaust(sorted.GetAsync, sorted, "k")
		memstage.setLimits({ gameUnits = 1e9 })
	end

	it("throttles itself for 120 seconds (R), after 30 more requests (A)", function()
		memstage.setLimits({ throttlePerPlayer = 0 })
		provoke()
		expect(exhaust(sorted.GetAsync, sorted, "k")).toEqual({ 30, "RequestThrottled" })
		expect(memstage.startServer():call(statusOf, sorted.GetAsync, sorted, "k")).toBe("Success")
		task.wait(118)
		expect(statusOf(sorted.GetAsync, sorted, "k")).toBe("RequestThrottled")
		task.wait(3)
		expect(statusOf(sorted.GetAsync, sorted, "k")).toBe("Success")
	end)

	it("gains 120 requests a minute for each player, and holds at most 120 (A)", function()
		provoke()
		exhaust(sorted.GetAsync, sorted, "k")
		task.wait(1)
		expect(exhaust(sorted.GetAsync, sorted, "k")[1]).toBeCloseTo(42, -0.8) -- 40, and what it gains as it spends them
		task.wait(60)
		expect(exhaust(sorted.GetAsync, sorted, "k")[1]).toBeCloseTo(125, -0.8)
	end)
end)

describe("the game's memory", function()
	it("is 65,536 bytes, and 1.2 KB for each of the most players in 8 days (D)", function()
		expect(memstage.usage().memoryQuota).toBe(65_536 + 1.2 * 1024 * 20)
		memstage.startServer({ players = 80 }):crash()
		task.wait(8 * 86_400 - 3600)
		expect(memstage.usage().memoryQuota).toBe(65_536 + 1.2 * 1024 * 100)
		task.wait(7200)
		expect(memstage.usage().memoryQuota).toBe(65_536 + 1.2 * 1024 * 20)
	end)

	it("refuses only the writes that would grow it (D)", function()
		local large = string.rep("x", 32_000)
		hashed:SetAsync("a", large, 60)
		hashed:SetAsync("b", large, 60)
		expect(statusOf(hashed.SetAsync, hashed, "c", large, 60)).toBe("TotalMemoryOverLimit")
		memstage.setLimits({ gameMemory = 1, memoryPerPlayer = 0 })
		expect(statusOf(hashed.SetAsync, hashed, "a", large, 60)).toBe("Success")
	end)

	it("counts bytes of JSON (R), and in a sorted map keys and sort keys too (A)", function()
		hashed:SetAsync("key", "abc", 60)
		queue:AddAsync({ 1, 2 }, 60)
		expect(memstage.usage().memory).toBe(#'"abc"' + #"[1,2]")
		sorted:SetAsync("key", 1, 60, "sort")
		expect(memstage.shards("Sorted")[1].memory).toBe(#"key" + #"1" + #"sort")
	end)
end)

describe("with the game's quota out of the way", function()
	beforeAll(function()
		memstage.setLimits({ gameUnits = math.huge, gameMemory = math.huge, throttleSeconds = 0 })
	end)

	it("a sorted map has a partition's 30,000 units a minute (D), all to itself (A)", function()
		for i = 1, 200 do
			sorted:SetAsync(i, 1, 600)
		end
		expect(exhaust(sorted.GetRangeAsync, sorted, "Ascending", 200)).toEqual({ 30_000 / 200 - 1, "PartitionRequestsOverLimit" })
		expect(statusOf(queue.GetSizeAsync, queue)).toBe("Success")
	end)

	it("a queue lives on one partition, and a hash map spreads over all (D)", function()
		memstage.setLimits({ partitionUnits = 10 })
		expect(exhaust(queue.AddAsync, queue, 1, 60)).toEqual({ 10, "PartitionRequestsOverLimit" })
		for i = 1, 200 do
			expect(statusOf(hashed.SetAsync, hashed, i, 1, 60)).toBe("Success")
		end
	end)

	it("a hash map key takes 5,000 writes and 15,000 reads a minute (D)", function()
		expect(exhaust(hashed.SetAsync, hashed, "k", 1, 60)).toEqual({ 5000, "PartitionRequestsOverLimit" })
		expect(exhaust(hashed.GetAsync, hashed, "k")).toEqual({ 15_000, "PartitionRequestsOverLimit" })
	end)

	it("an update counts as a read and as a write of its key (D)", function()
		memstage.setLimits({ keyReadUnits = 3, keyWriteUnits = 3 })
		hashed:UpdateAsync("k", one, 60)
		expect(exhaust(hashed.GetAsync, hashed, "k")[1]).toBeLessThan(3)
		expect(exhaust(hashed.SetAsync, hashed, "k", 1, 60)[1]).toBeLessThan(3)
	end)

	it("a sorted map or queue holds only so many items, and a hash map any number (D)", function()
		memstage.setLimits({ structureItems = 1 }) -- 1,000,000 on Roblox
		expect(exhaust(queue.AddAsync, queue, 1, 60)).toEqual({ 1, "DataStructureItemsOverLimit" })
		for map, status in { [sorted] = "DataStructureItemsOverLimit", [hashed] = "Success" } do
			map:SetAsync("a", 1, 60)
			expect(statusOf(map.SetAsync, map, "b", 1, 60)).toBe(status)
		end
	end)

	it("a sorted map or queue holds only so many bytes, keys included (D)", function()
		memstage.setLimits({ structureBytes = 10 }) -- 100 MB on Roblox
		expect(exhaust(queue.AddAsync, queue, "abc", 60)).toEqual({ 2, "DataStructureMemoryOverLimit" })
		expect(statusOf(sorted.SetAsync, sorted, "a long key", 1, 60)).toBe("DataStructureMemoryOverLimit")
	end)
end)

describe("units (D)", function()
	beforeAll(function()
		for i = 1, 3 do
			sorted:SetAsync(i, 1, 600)
			queue:AddAsync(i, 600)
		end
	end)

	-- stylua: ignore
	it.each({
		{ "a write", 1, function() hashed:SetAsync("k", 1, 60) end },
		{ "a read", 1, function() sorted:GetAsync("k") end },
		{ "a removal", 1, function() sorted:RemoveAsync("k") end },
		{ "a size", 1, function() queue:GetSizeAsync() end },
		{ "a range of three items", 3, function() sorted:GetRangeAsync("Ascending", 200) end },
		{ "an empty range", 1, function() sorted:GetRangeAsync("Ascending", 200, "z") end },
		{ "a read of three items", 3, function() queue:ReadAsync(100) end },
		{ "a sorted map's update", 1, function() sorted:UpdateAsync("k", one, 60) end },
		{ "a hash map's update", 2, function() hashed:UpdateAsync("k", one, 60) end },
		{ "an update with two retries (A)", 4, function() memstage.conflict({ times = 2 }) hashed:UpdateAsync("k", one, 60) end },
	})("%s costs %d", function(_, units, call)
		call()
		expect(memstage.usage().units).toBe(units)
	end)
end)
