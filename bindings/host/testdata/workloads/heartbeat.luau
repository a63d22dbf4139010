-- servers 50 players 1000 seconds 60
-- A listener and a waiting loop on every frame.
local heartbeat = game:GetService("RunService").Heartbeat
local elapsed = 0
heartbeat:Connect(function(step)
	elapsed += step
end)
while true do
	heartbeat:Wait()
end
