local function with(metamethods)
	return setmetatable({}, metamethods)
end

describe("metatables", function()
	it("give each operator its operands in order", function()
		local meta = {}
		for _, name in { "add", "sub", "mul", "div", "idiv", "mod", "pow", "concat", "unm" } do
			meta["__" .. name] = function(a)
				return `{name}:{type(a)}`
			end
		end
		local o = with(meta)
		expect({ o + 1, 1 - o, o * o, "2" / o, o // 1, 1 % o, o ^ 3, 1 .. o, -o }).toEqual({
			"add:table", "sub:number", "mul:table", "div:string", "idiv:table", "mod:number", "pow:table", "concat:number", "unm:table",
		})
	end)

	it("run once for a result of zero", function()
		local calls = 0
		local o = with({ __mul = function() calls += 1 return -0 end })
		expect({ tostring(o * 2), calls }).toEqual({ "-0", 1 })
	end)

	it("compare only values that share the metamethod", function()
		local meta = { __eq = function() return true end, __lt = function() return false end }
		expect({ with(meta) == with(meta), with(meta) == with({}), with(meta) <= with(meta) }).toEqual({ true, false, true })
		expect(function() return with(meta) < 1 end).toThrow("attempt to compare table < number")
	end)

	it("let a wrapper of NaN differ from itself", function()
		local nan = with({ __eq = function() return false end })
		local alias = nan
		expect({ nan == alias, nan ~= alias }).toEqual({ false, true })
		expect({ nan ~= nan, rawequal(nan, nan) }).toEqual({ true, true })
	end)

	it("route only missing keys, unless raw", function()
		local store = {}
		local o = with({ __index = with({ __index = { inherited = 1 } }), __newindex = store })
		o.new = 2
		rawset(o, "own", 3)
		o.own += o.inherited
		expect({ store.new, store.own, o.own, rawget(o, "inherited") }).toEqual({ 2, nil, 4, nil })
	end)

	it("make values callable, countable, printable and iterable", function()
		local o = with({
			__call = function(_, ...) return select("#", ...) end,
			__len = function() return 7 end,
			__tostring = function() return "named" end,
			__iter = function() return ipairs({ "only" }) end,
		})
		local seen = {}
		for key, value in o do
			seen[key] = value
		end
		expect({ o(nil, nil), #o, rawlen(o), `{o}`, seen }).toEqual({ 2, 7, 0, "named", { "only" } })
	end)

	it("can be locked", function()
		local o = with({ __metatable = "locked" })
		expect(getmetatable(o)).toBe("locked")
		expect(function() setmetatable(o, nil) end).toThrow("cannot change a protected metatable")
		expect(function() table.clone(o) end).toThrow("table has a protected metatable")
	end)

	it("work on proxies, which cannot rename their type", function()
		local proxy = newproxy(true)
		local meta = getmetatable(proxy)
		meta.__type = "Instance"
		meta.__index = function(_, key) return key end
		meta.__namecall = function(_, value) return value end
		expect({ proxy.field, proxy:method(5), typeof(proxy) }).toEqual({ "field", 5, "userdata" })
	end)
end)
