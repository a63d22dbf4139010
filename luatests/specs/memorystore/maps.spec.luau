-- Sorted maps and hash maps. The letters after each name are explained in surface.spec.luau.
local memstage = require("@memstage")
local MemoryStoreService = game:GetService("MemoryStoreService")
local sorted = MemoryStoreService:GetSortedMap("Sorted")
local hashed = MemoryStoreService:GetHashMap("Hashed")

local function increment(old)
	return (old or 0) + 1
end

describe.each({ { "a sorted map", sorted }, { "a hash map", hashed } })("%s", function(_, map)
	it("says whether SetAsync overwrote (D, L)", function()
		expect({ map:SetAsync("k", 1, 60), map:SetAsync("k", 2, 60), (map:GetAsync("k")) }).toEqual({ false, true, 2 })
	end)

	it("removes a key, or nothing (D)", function()
		map:SetAsync("k", 1, 60)
		map:RemoveAsync("k")
		map:RemoveAsync("k")
		expect(map:GetAsync("k")).toBeNil()
	end)

	it("runs a transform again if the key was written meanwhile, even with an equal value (D, L)", function()
		map:SetAsync("k", 1, 60)
		local runs = 0
		local result = map:UpdateAsync("k", function(old)
			runs += 1
			if runs == 1 then
				map:SetAsync("k", 1, 60)
			end
			return old + 1
		end, 60)
		expect({ result, runs }).toEqual({ 2, 2 })
	end)

	it("loses no update when servers race (D)", function()
		for _ = 1, 10 do
			memstage.startServer():call(function()
				task.spawn(map.UpdateAsync, map, "k", increment, 60)
			end)
		end
		task.wait(5)
		expect(map:GetAsync("k")).toBe(10)
	end)

	it("cancels an update whose transform gives nil (D, L)", function()
		map:SetAsync("k", 1, 60)
		expect(map:UpdateAsync("k", function() end, 60)).toBeNil()
		expect(map:GetAsync("k")).toBe(1)
	end)

	it("survives 101 conflicts (R), and gives up at 128 (A)", function()
		memstage.conflict({ times = 127 })
		expect(map:UpdateAsync("k", increment, 60)).toBe(1)
		memstage.conflict({ times = 128 })
		expect({ pcall(map.UpdateAsync, map, "k", increment, 60) }).toEqual({ false, "UpdateConflict: Exceeded max number of retries." })
	end)

	it("lets a transform yield (A)", function()
		expect(map:UpdateAsync("k", function()
			task.wait(1)
			return 1
		end, 60)).toBe(1)
	end)

	it("keeps an item until it expires, for up to 45 days (D, L)", function()
		map:SetAsync("k", 1, 3_888_000)
		task.wait(3_887_999)
		expect(map:GetAsync("k")).toBe(1)
		task.wait(1)
		expect(map:GetAsync("k")).toBeNil()
	end)

	it("takes an expiration of 0 (L), which expires at once (R)", function()
		map:SetAsync("k", 1, 60)
		map:SetAsync("k", 2, 0)
		expect(map:GetAsync("k")).toBeNil()
	end)

	it("rounds an expiration (A)", function()
		map:SetAsync("down", 1, 1.4)
		map:SetAsync("up", 1, 1.6)
		task.wait(1.1)
		expect(map:GetAsync("down")).toBeNil()
		task.wait(0.6)
		expect(map:GetAsync("up")).toBe(1)
	end)
end)

describe("a sorted map's order", function()
	local function range(direction, lower, upper)
		local keys = {}
		for _, item in sorted:GetRangeAsync(direction, 200, lower, upper) do
			table.insert(keys, item.key)
		end
		return table.concat(keys, " ")
	end

	beforeAll(function()
		for key, sortKey in { two = 2, tenB = 10, tenA = 10, text1 = "10", text2 = "2" } do
			sorted:SetAsync(key, true, 600, sortKey)
		end
		sorted:SetAsync("b", true, 600)
		sorted:SetAsync("a", true, 600)
	end)

	it("is numbers, then strings, then no sort key, with ties by key (D, L)", function()
		expect(range("Ascending")).toBe("two tenA tenB text1 text2 a b")
		expect(range("Descending")).toBe("b a text2 text1 tenB tenA two")
		expect(sorted:GetRangeAsync("Ascending", 1)).toEqual({ { key = "two", value = true, sortKey = 2 } })
		expect(sorted:GetSizeAsync()).toBe(7)
	end)

	it("has exclusive bounds (D, L)", function()
		expect(range("Ascending", { key = "tenA", sortKey = 10 }, { key = "text2", sortKey = "2" })).toBe("tenB text1")
	end)

	it("leaves out every item with a bound's sort key, if the bound has no key (L)", function()
		expect(range("Ascending", { sortKey = 10 })).toBe("text1 text2 a b")
		expect(range("Ascending", nil, { sortKey = 10 })).toBe("two")
	end)

	it("puts a bound with only a key among the items with no sort key (L)", function()
		expect(range("Ascending", { key = "a" })).toBe("b")
		expect(range("Ascending", nil, { key = "a" })).toBe("two tenA tenB text1 text2")
	end)

	it("keeps lower and upper as they are when descending (A)", function()
		expect(range("Descending", { sortKey = 2 }, { sortKey = "2" })).toBe("text1 tenB tenA")
	end)

	it("takes a bare string as a key (A)", function()
		expect(range("Ascending", "a")).toBe("b")
	end)

	it("follows the sort key that a transform gives, and clears it if there is none (A)", function()
		expect({ sorted:UpdateAsync("two", function(_, sortKey)
			return "moved", sortKey * 10
		end, 60) }).toEqual({ "moved", 20 })
		sorted:UpdateAsync("tenA", function()
			return "cleared"
		end, 60)
		expect(range("Ascending")).toBe("tenB two text1 text2 a b tenA")
	end)
end)

describe("listing a hash map", function()
	local function list(count)
		local pages, found, turns = hashed:ListItemsAsync(count), {}, 1
		while true do
			expect(#pages:GetCurrentPage()).toBeLessThanOrEqual(count)
			for _, item in pages:GetCurrentPage() do
				found[item.key] = (found[item.key] or 0) + item.value
			end
			if pages.IsFinished then
				return found, turns
			end
			pages:AdvanceToNextPageAsync()
			turns += 1
		end
	end

	it("gives each item once (D)", function()
		local written = {}
		for i = 1, 100 do
			written["k" .. i] = i
			hashed:SetAsync("k" .. i, i, 600)
		end
		expect(list(3)).toEqual(written)
	end)

	it("takes 21 pages and a unit for each of 420 partitions, however empty it is (R, A)", function()
		hashed:SetAsync("only", 1, 600)
		expect({ list(200) }).toEqual({ { only = 1 }, 21 })
		expect(memstage.usage().units).toBe(1 + 420 + 1)
	end)
end)

it("keeps requests apart when their threads are resumed or cancelled by hand", function()
	local map, answers = game:GetService("MemoryStoreService"):GetHashMap("by hand"), {}
	for i = 1, 20 do
		local thread = task.spawn(function()
			map:SetAsync(i, i, 60)
			answers[i] = select(2, pcall(map.GetAsync, map, i))
		end)
		if i % 2 == 0 then task.cancel(thread) else task.spawn(thread, "early") end
		map:GetAsync("other")
	end
	task.wait(1)
	for i = 1, 20 do
		expect({ answers[i], (map:GetAsync(i)) }).toEqual({ if i % 2 == 0 then nil else i, i })
	end
end)
