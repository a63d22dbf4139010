--!strict
-- Each server queues a reward for its players, then pays out whichever rewards it finds.
local Players = game:GetService("Players")

local RevolvingQueue = require(script.Parent.RevolvingQueue)

local rewards: RevolvingQueue.RevolvingQueue<number> = RevolvingQueue.new("Rewards", 4)

task.wait(1)
for _, player in Players:GetPlayers() do
	pcall(rewards.add, player.UserId, 300)
end

local paid = 0
repeat
	local ok, handled = pcall(rewards.process, 10, function(userIds: { number })
		paid += #userIds
	end)
	task.wait(1)
until ok and handled == 0
print(`paid {paid} rewards`)
