local memstage = require("@memstage")

local Leaderboard = require(script.Parent.Leaderboard)

it("ranks players by their total", function()
	Leaderboard.add(1, 10)
	Leaderboard.add(2, 15)
	Leaderboard.add(1, 10)
	expect(Leaderboard.top(5)).toEqual({ { userId = 1, points = 20 }, { userId = 2, points = 15 } })
end)

it("loses no points when two servers add at once", function()
	local other = memstage.startServer():require(script.Parent.Leaderboard)
	for _ = 1, 10 do
		task.spawn(Leaderboard.add, 1, 1)
		task.spawn(other.add, 1, 1)
	end
	task.wait(10)
	expect(Leaderboard.top(1)).toEqual({ { userId = 1, points = 20 } })
end)

it("counts points once when the answer is lost", function()
	memstage.fail({ method = "UpdateAsync", after = true })
	expect(Leaderboard.add(1, 7)).toBeNil()
	expect(Leaderboard.top(1)).toEqual({ { userId = 1, points = 7 } })
end)
