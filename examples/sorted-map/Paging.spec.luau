local MemoryStoreService = game:GetService("MemoryStoreService")

local Paging = require(script.Parent.Paging)

local map = MemoryStoreService:GetSortedMap("Market")

beforeEach(function()
	for key, price in { a = 5, b = 5, c = 5, d = 1 } do
		map:SetAsync(key, true, 60, price)
	end
end)

it("visits items that tie across the end of a page", function()
	local keys = {}
	Paging.forEach(map, 2, function(item)
		table.insert(keys, item.key)
	end)
	expect(keys).toEqual({ "d", "a", "b", "c" })
end)

it("can empty the map as it goes", function()
	Paging.forEach(map, 3, function(item)
		map:RemoveAsync(item.key)
	end)
	expect(map:GetSizeAsync()).toBe(0)
end)
