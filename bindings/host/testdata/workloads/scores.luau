-- servers 50 players 2000 seconds 120
-- Each player's record is updated in a sharded sorted map, through a retry helper.
local store = game:GetService("MemoryStoreService")

local function retry(request)
	for attempt = 1, 3 do
		local ok, result = pcall(request)
		if ok then
			return result
		end
		task.wait(attempt)
	end
end

game:GetService("Players").PlayerAdded:Connect(function(player)
	local shard = store:GetSortedMap(`Scores{player.UserId % 16}`)
	task.wait(8 * math.random())
	while player.Parent do
		retry(function()
			return shard:UpdateAsync(tostring(player.UserId), function(record)
				record = record or { name = player.Name, wins = 0 }
				record.wins += math.random(0, 1)
				return record, record.wins
			end, 60)
		end)
		task.wait(8)
	end
end)
