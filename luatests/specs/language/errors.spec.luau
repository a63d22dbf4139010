local function here(): string
	return string.format("%s:%d: ", debug.info(2, "sl"))
end

local function id(...)
	return ...
end

describe("errors", function()
	it("start with the position of the level asked for", function()
		local function blameCaller()
			error("bad", 2)
		end
		expect(select(2, pcall(function() error("bad") end))).toBe(here() .. "bad")
		expect(select(2, pcall(function() blameCaller() end))).toBe(here() .. "bad")
		expect(select(2, pcall(function() assert(false) end))).toBe(here() .. "assertion failed!")
		expect(select(2, pcall(error, "bad"))).toBe("bad")
		expect(select(2, pcall(error, id))).toBe(id)
	end)

	for message, fault in {
		["attempt to index nil with 'score'"] = function() return id(nil).score end,
		["attempt to index number with number"] = function() id(1)[1] = 1 end,
		["attempt to call a table value"] = function() id({})() end,
		["attempt to call missing method 'save' of table"] = function() id({}):save() end,
		["attempt to perform arithmetic (add) on nil and number"] = function() return id(nil) + 1 end,
		["attempt to concatenate string with nil"] = function() return "a" .. id(nil) end,
		["attempt to compare number < nil"] = function() return id(nil) > 1 end,
		["attempt to get length of a number value"] = function() return #id(1) end,
		["attempt to iterate over a nil value"] = function() for _ in id(nil) do end end,
		["invalid 'for' limit (number expected, got nil)"] = function() for _ = 1, id(nil) do end end,
		["table index is nil"] = function() return { [id(nil)] = 1 } end,
		["table index is NaN"] = function() id({})[0 / 0] = 1 end,
	} do
		it(`say {message}`, function()
			expect(fault).toThrow(message)
		end)
	end

	it("leave captured locals shared", function()
		local count = 0
		local function add()
			count += 1
		end
		pcall(error)
		xpcall(error, add)
		add()
		expect(count).toBe(2)
	end)

	it("reach an xpcall handler while the frames stand", function()
		local function failing()
			error("bad", 0)
		end
		local _, trace = xpcall(failing, debug.traceback)
		expect(trace:match("^bad\n[^\n]+:%d+ function (%w+)\n")).toBe("failing")
		expect({ xpcall(failing, failing) }).toEqual({ false, "error in error handling" })
	end)

	it("include overflows, which can be caught", function()
		local function down()
			return 1 + down()
		end
		local endless = setmetatable({}, { __index = function(self, key) return self[key] end })
		expect(down).toThrow("stack overflow")
		expect(function() return endless.x end).toThrow("C stack overflow")
	end)
end)

describe("debug.info", function()
	it("describes functions", function()
		local function sample(_a, _b, ...) end
		expect({ debug.info(sample, "naf") }).toEqual({ "sample", 2, true, sample })
		expect({ debug.info(math.abs, "sln") }).toEqual({ "[C]", -1, "abs" })
		expect(select("#", debug.info(1000, "l"))).toBe(0)
		expect(function() debug.info(1, "ll") end).toThrow("duplicate option")
	end)

	it("looks into waiting and failed threads", function()
		local function worker()
			coroutine.yield()
			error("bad")
		end
		local thread = coroutine.create(worker)
		for _, innermost in { "yield", "error" } do
			coroutine.resume(thread)
			expect({ debug.info(thread, 0, "n"), debug.info(thread, 1, "n") }).toEqual({ innermost, "worker" })
		end
	end)
end)
