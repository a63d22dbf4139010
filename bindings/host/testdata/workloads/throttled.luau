-- servers 50 players 1000 seconds 60
-- Far more requests than the quota allows, so most of them raise.
local map = game:GetService("MemoryStoreService"):GetHashMap("Config")
while true do
	pcall(function()
		return map:GetAsync("settings")
	end)
end
