--!strict
-- A tour of a sorted map: a market whose listings are ordered by price.
local MemoryStoreService = game:GetService("MemoryStoreService")

local Paging = require(script.Parent.Paging)

local MINUTE = 60
local market = MemoryStoreService:GetSortedMap("Market")

local function tour()
	market:SetAsync("sword", { seller = "Ada" }, 5 * MINUTE, 120)
	market:SetAsync("shield", { seller = "Bo" }, 5 * MINUTE, 80)
	market:SetAsync("potion", { seller = "Cy" }, MINUTE, 15)

	local listing, price = market:GetAsync("sword")
	print(`{listing.seller} sells a sword for {price}`)

	-- UpdateAsync runs the function again if another server writes first. Returning nil cancels.
	market:UpdateAsync("sword", function(current: any, currentPrice: number?): (any, number?)
		return current, currentPrice and currentPrice / 2
	end, 5 * MINUTE)

	Paging.forEach(market, 2, function(item: Paging.Item)
		print(item.key, item.sortKey)
	end)

	market:RemoveAsync("shield")
	task.wait(2 * MINUTE)
	print(`two minutes later, {market:GetSizeAsync()} listing is left`)
end

local ok, problem = pcall(tour)
if not ok then
	warn("the market is unavailable:", problem)
end
