--!strict
local memstage = require("@memstage")
local Auction = require("./fixed/Auction")

-- Has five servers offer the same amount at once, and counts those told that they lead.
local function leadersOfARace(module: string): number
	local servers = {}
	for index = 1, 5 do
		servers[index] = memstage.startServer():require(module)
	end
	local leaders = 0
	for userId, auction in servers do
		task.spawn(function()
			if auction.bid("lot1", userId, 100) then
				leaders += 1
			end
		end)
	end
	task.wait(1)
	return leaders
end

describe("the fixed auction", function()
	it("keeps the highest bid", function()
		expect(Auction.bid("lot7", 1, 50)).toBe(true)
		expect(Auction.bid("lot7", 2, 40)).toBe(false)
		expect(Auction.prices()).toEqual({ lot7 = 50 })
	end)

	it("has one leader after a race", function()
		expect(leadersOfARace("./fixed/Auction")).toBe(1)
		expect(memstage.findings()).toEqual({})
	end)

	it("fills its shards evenly", function()
		for lot = 1, 200 do
			Auction.bid(`lot{lot}`, 1, 10)
		end
		for _, shard in memstage.shards("Lots") do
			expect(shard.items).toBe(50)
		end
	end)
end)

describe("the broken auction", function()
	it("tells the losers of a race that they lead", function()
		expect(leadersOfARace("./broken/Auction")).toBeGreaterThan(1)
		expect(memstage.findings("transform-side-effect")).toHaveLength(1)
	end)
end)
