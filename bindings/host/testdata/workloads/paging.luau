-- servers 20 players 20000 seconds 300
-- Every server fills a map of each kind, and pages through both.
local store = game:GetService("MemoryStoreService")
local sorted, hashed = store:GetSortedMap(game.JobId), store:GetHashMap(game.JobId)
for i = 1, 1000 do
	sorted:SetAsync(`item{i}`, i, 600, math.random())
	hashed:SetAsync(`item{i}`, i, 600)
end
while task.wait(20) do
	local after
	repeat
		local page = sorted:GetRangeAsync(Enum.SortDirection.Ascending, 200, after)
		after = page[#page]
	until #page < 200
	local pages = hashed:ListItemsAsync(200)
	while not pages.IsFinished do
		pages:AdvanceToNextPageAsync()
	end
end
