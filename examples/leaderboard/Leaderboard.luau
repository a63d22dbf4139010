--!strict
-- A leaderboard in one sorted map. That is one partition, so it suits a few thousand players;
-- the sharded-leaderboard example goes further.
local MemoryStoreService = game:GetService("MemoryStoreService")

export type Row = { userId: number, points: number }

local EXPIRATION = 30 * 60
local board = MemoryStoreService:GetSortedMap("Leaderboard")

local Leaderboard = {}

-- Adds to a player's points. Gives the new total, or nil if the store could not be reached.
-- It does not retry: a request that failed may still have taken effect, and would count twice.
function Leaderboard.add(userId: number, points: number): number?
	local ok, total = pcall(board.UpdateAsync, board, tostring(userId), function(old: number?): (number, number)
		local sum = (old or 0) + points
		return sum, sum
	end, EXPIRATION)
	return if ok then total else nil
end

-- Gives the best players, best first, or nil if the store could not be reached.
function Leaderboard.top(count: number): { Row }?
	local ok, items = pcall(board.GetRangeAsync, board, Enum.SortDirection.Descending, count)
	if not ok then
		return nil
	end
	local rows: { Row } = {}
	for _, item in items do
		table.insert(rows, { userId = tonumber(item.key) :: number, points = item.value })
	end
	return rows
end

return Leaderboard
