-- servers 50 players 1000 seconds 300
-- Profiles saved to a data store, and messages within groups of about ten servers.
local profiles = game:GetService("DataStoreService"):GetDataStore("Profiles")
local messaging = game:GetService("MessagingService")
local topic, heard = `Group{math.random(SERVERS // 10)}`, 0
messaging:SubscribeAsync(topic, function(message)
	heard += message.Data.players
end)
while task.wait(20) do
	local players = game:GetService("Players"):GetPlayers()
	messaging:PublishAsync(topic, { players = #players })
	for _, player in players do
		profiles:UpdateAsync(tostring(player.UserId), function(profile)
			return { coins = if profile then profile.coins + 1 else 0, pets = { "cat", "owl" } }
		end)
	end
end
