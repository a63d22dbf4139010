describe("assignment", function()
	it("reads every value and key before it writes", function()
		local a, b, list, i = 1, 2, {}, 1
		a, b = b, a
		i, list[i] = i + 1, "first"
		expect({ a, b, i, list }).toEqual({ 2, 1, 2, { "first" } })
	end)

	it("writes a local early, unless the statement names it again", function()
		local state, seen = "idle", nil
		local function look()
			return state
		end
		state, seen = "busy", look()
		expect(seen).toBe("busy")
		state, seen = "done", look() .. state
		expect(seen).toBe("busybusy")
	end)

	it("evaluates a compound target once", function()
		local calls, totals = 0, { 10 }
		local function slot()
			calls += 1
			return 1
		end
		totals[slot()] //= 3
		totals[slot()] ..= "!"
		expect({ totals[1], calls }).toEqual({ "3!", 2 })
	end)
end)

describe("loops", function()
	it("give each turn its own locals, past break and continue", function()
		local getters = {}
		for i = 1, 9 do
			local double = i * 2
			getters[i] = function() return i + double end
			if i == 1 then continue end
			do break end
		end
		expect({ getters[1](), getters[2](), #getters }).toEqual({ 3, 6, 2 })
	end)

	it("count by any step from exactly the start", function()
		local seen = {}
		for x = 0.1, -1, -0.7 do
			table.insert(seen, x)
		end
		expect(seen).toEqual({ 0.1, 0.1 - 0.7 })
	end)

	it("test the condition of repeat after continue", function()
		local turns = 0
		repeat
			turns += 1
			local done = turns == 3
			if turns > 1 then continue end
		until done
		expect(turns).toBe(3)
	end)

	it("visit every key once while keys are removed", function()
		local map, visits = { 1, 2, 3 }, 0
		for i = 1, 50 do
			map["k" .. i], map[i * 1e9] = i, i
		end
		for key in map do
			map[key] = nil
			visits += 1
		end
		expect({ visits, next(map) }).toEqual({ 103 })
	end)
end)

describe("expressions", function()
	it("keep nil and false through an if-expression", function()
		local function pick(first, a, b)
			return { if first then a else b }
		end
		expect({ pick(true, false, 1), pick(true, nil, 1), pick(false, 1, false) }).toEqual({ { false }, {}, { false } })
	end)

	it("spread only the last call of a list", function()
		local function two()
			return 1, 2
		end
		expect({ two(), (two()), two() }).toEqual({ 1, 1, 1, 2 })
		expect({ select(-1, two()), select("#", select(3, two())) }).toEqual({ 2, 0 })
		expect(function() select(0) end).toThrow("index out of range")
	end)
end)
