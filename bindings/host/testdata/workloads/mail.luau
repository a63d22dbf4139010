-- servers 50 players 2000 seconds 120
-- Players post letters to sharded queues, and each server files them in a hash map.
local store = game:GetService("MemoryStoreService")
local mailboxes = store:GetHashMap("Mailboxes")
local SHARDS, ADDRESSES = SERVERS // 6, SERVERS * 20

game:GetService("Players").PlayerAdded:Connect(function(player)
	local outbox = store:GetQueue(`Mail{player.UserId % SHARDS}`)
	while task.wait(4 + 8 * math.random()) do
		pcall(outbox.AddAsync, outbox, { from = player.Name, to = math.random(ADDRESSES), gifts = { 3, 7 } }, 60)
		pcall(mailboxes.GetAsync, mailboxes, player.UserId % ADDRESSES + 1)
	end
end)

while true do
	local inbox = store:GetQueue(`Mail{math.random(SHARDS) - 1}`)
	local letters, id = inbox:ReadAsync(20, false, 2)
	if letters then
		for _, letter in letters do
			mailboxes:SetAsync(letter.to, letter, 60)
		end
		inbox:RemoveAsync(id)
	end
end
