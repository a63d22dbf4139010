--!strict
-- The highest bid on each lot, spread over four sorted maps. It works on one server, and has three
-- faults that show on many. The README beside this folder explains them.
local MemoryStoreService = game:GetService("MemoryStoreService")

type Bid = { userId: number, amount: number }

local SHARDS = 4
local LOT_SECONDS = 3600

local Auction = { REFRESH_SECONDS = 8 }

local shards: { MemoryStoreSortedMap } = {}
for index = 1, SHARDS do
	shards[index] = MemoryStoreService:GetSortedMap(`Lots{index}`)
end

local function shardOf(lot: string): MemoryStoreSortedMap
	local digit = tonumber(string.match(lot, "%d")) or 0
	return shards[digit % SHARDS + 1]
end

-- Returns whether the bid now leads.
function Auction.bid(lot: string, userId: number, amount: number): boolean
	local leads = false
	local ok = pcall(function()
		shardOf(lot):UpdateAsync(lot, function(best: Bid?): Bid?
			if best and best.amount >= amount then
				return nil
			end
			leads = true
			return { userId = userId, amount = amount }
		end, LOT_SECONDS)
	end)
	return ok and leads
end

-- Returns the highest bid on each lot, or nil if a request failed. Each lot costs a unit.
function Auction.prices(): { [string]: number }?
	local prices = {}
	for _, shard in shards do
		local ok, lots = pcall(shard.GetRangeAsync, shard, Enum.SortDirection.Ascending, 200)
		if not ok then
			return nil
		end
		for _, lot in lots do
			prices[lot.key] = lot.value.amount
		end
	end
	return prices
end

return Auction
