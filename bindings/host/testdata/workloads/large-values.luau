-- servers 20 players 4000 seconds 120
-- Values close to the 32 KB limit, written and read back.
local map = game:GetService("MemoryStoreService"):GetHashMap("Inventories")
local inventory = {}
for slot = 1, 500 do
	inventory[slot] = { item = `item "{slot}"`, count = slot, wear = slot / 7 }
end
while task.wait(2) do
	pcall(map.SetAsync, map, game.JobId, inventory, 60)
	local _, stored = pcall(map.GetAsync, map, game.JobId)
	assert(#stored == #inventory)
end
