local memstage = require("@memstage")
local RunService = game:GetService("RunService")
local map = game:GetService("MemoryStoreService"):GetHashMap("Map")

describe("the store", function()
	beforeAll(function()
		map:SetAsync("seeded", 1, 60)
	end)

	for round = 1, 2 do
		it(`starts as beforeAll left it, with fresh quotas ({round})`, function()
			expect(memstage.usage().units).toBe(0)
			expect(memstage.contents(map)).toMatchObject({ { key = "seeded", value = 1, expiresIn = expect.closeTo(60, 0) } })
			map:SetAsync("seeded", 2, 60)
			task.wait(100)
			task.spawn(map.SetAsync, map, "in flight", 1, 3_888_000)
		end)
	end
end)

it("what a block's beforeAll did ends with the block", function()
	expect(memstage.contents(map)).toEqual({})
end)

describe("threads", function()
	local counts = {}
	local function count(name)
		counts[name] = (counts[name] or 0) + 1
	end
	local parked

	beforeAll(function()
		task.spawn(function()
			while task.wait(1) do
				count("beforeAll")
			end
		end)
	end)

	it("may be left running", function()
		task.spawn(function()
			while task.wait(1) do
				count("sleeper")
			end
		end)
		task.spawn(function()
			while true do
				expect(nil).toBe(map:GetAsync(`k{os.clock()}`, task.wait(1)))
			end
		end)
		task.spawn(function()
			while RunService.Heartbeat:Wait() do
				count("waiter")
			end
		end)
		RunService.Heartbeat:Connect(function()
			count("handler")
		end)
		parked = task.spawn(coroutine.yield)
		require("./fixtures/Ticker")
		task.wait(2)
		expect(counts).toMatchObject({ sleeper = expect.anything(), waiter = expect.anything(), handler = expect.anything() })
	end)

	it("end with their test, but those of beforeAll and of a module's top level go on", function()
		local ticker = require("./fixtures/Ticker")
		counts, ticker.ticks = {}, 0
		task.wait(61)
		expect(counts).toEqual({ beforeAll = expect.any("number") })
		expect(ticker.ticks).toBeGreaterThan(0)
		expect(memstage.usage().requests).toBe(0)
	end)

	it("stay usable if they only yielded, as the pooled thread of a signal library does", function()
		expect(coroutine.status(parked)).toBe("suspended")
	end)
end)

it("a long wait slows frames, which still add up to the time that passed", function()
	local frames, total = 0, 0
	RunService.Heartbeat:Connect(function(elapsed)
		frames += 1
		total += elapsed
	end)
	task.wait(86_400)
	expect(total).toBeCloseTo(86_400, 0)
	expect(frames).toBeLessThan(86_400 * 2)
	expect(task.wait()).toBeLessThan(0.02)
end)
