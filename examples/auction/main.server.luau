--!strict
-- Keeps this server's list of prices fresh, and has each player bid now and then.
local Players = game:GetService("Players")
local Auction = require(script.Parent.Auction)

local LOTS = 200

local prices: { [string]: number } = {}

Players.PlayerAdded:Connect(function(player: Player)
	while task.wait(math.random(10, 30)) and player.Parent do
		local lot = `lot{math.random(LOTS)}`
		local amount = (prices[lot] or 0) + math.random(50)
		if Auction.bid(lot, player.UserId, amount) then
			print(`{player.Name} leads on {lot} with {amount}`)
		end
	end
end)

while task.wait(Auction.REFRESH_SECONDS) do
	prices = Auction.prices() or prices
end
