--!strict
-- Three rounds in which every player scores, then the podium.
local Players = game:GetService("Players")

local Leaderboard = require(script.Parent.Leaderboard)

for _ = 1, 3 do
	task.wait(30)
	for _, player in Players:GetPlayers() do
		Leaderboard.add(player.UserId, math.random(100))
	end
end

for place, row in Leaderboard.top(3) or {} do
	print(`{place}. user {row.userId} with {row.points} points`)
end
