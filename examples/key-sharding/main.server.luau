--!strict
-- A boss that the whole game fights: every player hits it ten times.
local Players = game:GetService("Players")

local ShardedCounter = require(script.Parent.ShardedCounter)

local hits = ShardedCounter.new("BossHits", 16)

for _ = 1, 10 do
	task.wait(5 + math.random())
	for _ in Players:GetPlayers() do
		pcall(hits.add, 1)
	end
end

task.wait(30)
local ok, total = pcall(hits.total)
print(if ok then `the boss took {total} hits` else "the total is unavailable")
