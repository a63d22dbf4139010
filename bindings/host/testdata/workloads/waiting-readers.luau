-- servers 50 players 2000 seconds 300
-- Thousands of reads wait inside pcall on queues that are nearly always empty.
local store = game:GetService("MemoryStoreService")
task.wait(1)
for _, player in game:GetService("Players"):GetPlayers() do
	local inbox = store:GetQueue(`Inbox{player.UserId}`)
	task.spawn(function()
		while true do
			pcall(function()
				local _, id = inbox:ReadAsync(1)
				inbox:RemoveAsync(id)
			end)
		end
	end)
	task.delay(300 * math.random(), pcall, inbox.AddAsync, inbox, "gift", 60)
end
