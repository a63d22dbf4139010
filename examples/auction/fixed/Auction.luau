--!strict
-- The highest bid on each lot, spread over four sorted maps.
local MemoryStoreService = game:GetService("MemoryStoreService")

type Bid = { userId: number, amount: number }

local SHARDS = 4
local LOT_SECONDS = 3600

local Auction = { REFRESH_SECONDS = 15 }

local shards: { MemoryStoreSortedMap } = {}
for index = 1, SHARDS do
	shards[index] = MemoryStoreService:GetSortedMap(`Lots{index}`)
end

-- Every byte counts, and the modulus keeps the hash far below 2^53.
local function shardOf(lot: string): MemoryStoreSortedMap
	local hash = 0
	for at = 1, #lot do
		hash = (hash * 31 + string.byte(lot, at)) % 1_000_003
	end
	return shards[hash % SHARDS + 1]
end

-- Returns whether the bid now leads. The transform may run many times, so only the result says.
function Auction.bid(lot: string, userId: number, amount: number): boolean
	local ok, stored = pcall(function()
		return shardOf(lot):UpdateAsync(lot, function(best: Bid?): Bid?
			if best and best.amount >= amount then
				return nil
			end
			return { userId = userId, amount = amount }
		end, LOT_SECONDS)
	end)
	return ok and stored ~= nil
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
