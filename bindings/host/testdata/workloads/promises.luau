-- servers 50 players 1000 seconds 120
-- Chains of promises: a thread, an xpcall and several closures for each step.
local Promise = {}
Promise.__index = Promise

function Promise.new(executor)
	local self = setmetatable({ callbacks = {} }, Promise)
	local function resolve(value)
		self.settled, self.value = true, value
		for _, callback in self.callbacks do
			coroutine.wrap(callback)(value)
		end
	end
	coroutine.wrap(function()
		assert(xpcall(executor, debug.traceback, resolve))
	end)()
	return self
end

function Promise:andThen(step)
	return Promise.new(function(resolve)
		local function continueWith(value)
			resolve(step(value))
		end
		if self.settled then
			continueWith(self.value)
		else
			table.insert(self.callbacks, continueWith)
		end
	end)
end

local map = game:GetService("MemoryStoreService"):GetHashMap("Visits")
while task.wait(5) do
	for _, player in game:GetService("Players"):GetPlayers() do
		Promise.new(function(resolve)
			resolve(map:GetAsync(player.Name))
		end):andThen(function(visits)
			return (visits or 0) + 1
		end):andThen(function(visits)
			map:SetAsync(player.Name, visits, 60)
		end)
	end
end
