local memstage = require("@memstage")
local Lock = require("./fixtures/Lock")
local stock = game:GetService("MemoryStoreService"):GetHashMap("Stock")

describe("servers", function()
	it("free a crashed holder's lock when it expires", function()
		local holder = memstage.startServer()
		expect(holder:require("./fixtures/Lock").acquire("k")).toBeTruthy()
		task.wait(100)
		expect(Lock.acquire("k")).toBeNil()
		holder:crash()
		task.wait(30)
		expect(Lock.acquire("k")).toBeTruthy()
	end)

	it("are listed while they are up, and end with their test", function()
		expect(#memstage.servers()).toBe(1)
		local other = memstage.startServer({ players = 3 })
		expect(memstage.servers()[2]).toBe(other)
		expect(#other:players()).toBe(3)
		expect(memstage.servers()[1].jobId).toBe(game.JobId)
		other:crash()
		expect(other.running).toBe(false)
		expect(#memstage.servers()).toBe(1)
	end)

	it("run BindToClose on a shutdown but not on a crash", function()
		memstage.startServer({ run = "fixtures/shop.server.luau" }):crash()
		task.wait(1)
		expect(stock:GetAsync("closed")).toBeNil()
		memstage.startServer({ run = script.Parent.fixtures.shop }):shutdown()
		expect(stock:GetAsync("closed")).toBe(true)
	end)

	it("cannot stop the test's own", function()
		expect(function()
			memstage.servers()[1]:crash()
		end).toThrow("cannot stop it")
	end)
end)

describe("calls into a server", function()
	local server
	beforeEach(function()
		server = memstage.startServer()
	end)

	it("use its own globals and modules", function()
		local taken = Lock.taken
		local function take()
			return Lock.acquire("k").key, Lock.taken
		end
		_G.mark = "test"
		local jobId, mark, key, takenThere = server:call(function()
			return game.JobId, _G.mark, take()
		end)
		expect({ jobId, mark, key, takenThere }).toEqual({ server.jobId, nil, "k", 1 })
		expect(server:require(script.Parent.fixtures.Lock).taken).toBe(1)
		expect(Lock.taken).toBe(taken)
	end)

	it("copy arguments, results and captured locals", function()
		local sent, captured, count = { 1, { 2 } }, { "a" }, 0
		sent.self = sent
		local back = server:call(function(list)
			list[2][1], captured[1] = 9, "b"
			count += 1
			return list
		end, sent)
		expect({ back[2][1], sent[2][1], captured[1], count }).toEqual({ 9, 2, "a", 0 })
		expect(back.self).toBe(back)
	end)

	it("run a function that is passed where it belongs", function()
		local function whereAmI()
			return game.JobId
		end
		expect(server:call(function(ask)
			return ask()
		end, whereAmI)).toBe(game.JobId)
	end)

	it("leave an object where it is, so that its fields are never stale", function()
		local lock = server:require("./fixtures/Lock").acquire("k")
		expect(lock.held).toBe(true)
		lock:release()
		expect(lock.held).toBe(false)
		expect(memstage.contents("Locks")).toEqual({})
	end)

	it("raise the server's errors in the caller", function()
		local ok, problem = pcall(server.call, server, function()
			error({ code = 7 })
		end)
		expect({ ok, problem }).toEqual({ false, { code = 7 } })
		expect(function()
			server:call(function()
				expect(1).toBe(2)
			end)
		end).toThrow("received: 1")
	end)

	it("raise when the server crashes under them, and stop there", function()
		expect(function()
			server:call(function(crash)
				crash()
				stock:SetAsync("late", true, 60)
			end, function()
				server:crash()
			end)
		end).toThrow("stopped before the call returned")
		task.wait(1)
		expect(stock:GetAsync("late")).toBeNil()
		expect(function()
			server:require("./fixtures/Lock")
		end).toThrow("stopped")
	end)

	it("may still be waiting when the test ends", function()
		local reached = jest.fn()
		task.spawn(server.call, server, function()
			reached()
			task.wait(1e6)
		end)
		task.wait(1)
		expect(reached).toHaveBeenCalledTimes(1)
	end)

	it("refuse a function that was taken out of a module", function()
		local acquire = Lock.acquire
		expect(function()
			server:call(function()
				acquire("k")
			end)
		end).toThrow("the function uses acquire")
	end)
end)

describe("players", function()
	local Players = game:GetService("Players")

	it("join and leave, with their events", function()
		local added, removed = jest.fn(), jest.fn()
		Players.PlayerAdded:Connect(function(player)
			added(player.UserId)
		end)
		Players.PlayerRemoving:Connect(function(player)
			removed(player.Name)
		end)
		memstage.removePlayer(memstage.addPlayer({ userId = 7, name = "Ann" }))
		expect(added).toHaveBeenCalledWith(7)
		expect(removed).toHaveBeenCalledWith("Ann")
		memstage.removePlayer(memstage.players()[1])
		memstage.addPlayer({ userId = 8 })
		expect(function()
			memstage.addPlayer({ userId = 8 })
		end).toThrow("already")
	end)

	it("are back as they were in the next test", function()
		expect(#Players:GetPlayers()).toBe(20)
		expect(Players:GetPlayerByUserId(8)).toBeNil()
	end)

	it("fire and invoke remotes on their own server, and hear back", function()
		local shop = memstage.startServer({ run = "fixtures/shop.server.luau" })
		local ann, heard = memstage.addPlayer({ server = shop }), {}
		memstage.onClientEvent("ReplicatedStorage.Buy", function(player, item)
			heard[item] = player
		end)
		expect(memstage.fireServer(ann, "ReplicatedStorage.Buy", "hat")).toBe(true)
		task.wait(1)
		expect(heard).toEqual({ hat = ann })
		expect({ memstage.invokeServer(ann, "ReplicatedStorage.Owner", "hat") }).toEqual({ ann.UserId, shop.jobId })
		expect(function()
			memstage.fireServer(ann, "ReplicatedStorage.Sell")
		end).toThrow('no child "Sell"')
		expect(function()
			memstage.fireServer(ann, "ReplicatedStorage.Owner")
		end).toThrow("not a RemoteEvent")
		memstage.removePlayer(ann)
		expect(memstage.fireServer(ann, "ReplicatedStorage.Buy", "cap")).toBe(false)
	end)
end)

it("refuses to send an endless chain of functions", function()
	local chain = function() end
	for _ = 1, 2000 do
		local inner = chain
		chain = function() return inner end
	end
	expect(function() memstage.startServer():call(chain) end).toThrow("more than 1000 deep")
end)
