-- What can be stored. The letters after each name are explained in surface.spec.luau.
local MemoryStoreService = game:GetService("MemoryStoreService")
local map = MemoryStoreService:GetSortedMap("Sorted")

local function roundTrip(value)
	map:SetAsync("k", value, 60)
	return (map:GetAsync("k"))
end

describe("a value", function()
	it("is copied on the way in and on the way out (D, R)", function()
		local party = { members = { "Ann" } }
		roundTrip(party).members[1] = "Bob"
		party.members[1] = "Cy"
		expect(map:GetAsync("k")).toEqual({ members = { "Ann" } })
	end)

	it("may take 32,768 bytes of JSON (D, R)", function()
		expect(roundTrip(string.rep("x", 32_766))).toHaveLength(32_766)
		expect(function()
			roundTrip(string.rep("x", 32_767))
		end).toThrow("ItemValueSizeTooLarge")
	end)

	local cycle = {}
	cycle.next = cycle
	it.each({
		{ "a function (L)", print },
		{ "an Instance (R)", workspace },
		{ "a datatype (R)", Vector3.new(1, 2, 3) },
		{ "a table that holds one (R)", { at = { Vector3.new() } } },
		{ "a cycle (R)", cycle },
		{ "invalid UTF-8 (R)", "\xff" },
	})("cannot be %s", function(_, value)
		expect({ pcall(roundTrip, value) }).toEqual({ false, "InvalidRequest: Unable to convert value to json." })
	end)

	it("loses what JSON cannot hold (R)", function()
		expect(roundTrip({ 1, 2, x = 3 })).toEqual({ 1, 2 })
		expect(roundTrip({ [3] = 3 })).toEqual({ ["3"] = 3 })
	end)

	it("keeps nan, infinities and buffers (R)", function()
		local odd = { 0 / 0, math.huge, -math.huge, buffer.fromstring("\0\xff") }
		expect(roundTrip(odd)).toEqual(odd)
	end)
end)

describe.each({
	{ "a key", function(text)
		map:SetAsync(text, 1, 60)
	end },
	{ "a name", function(text)
		MemoryStoreService:GetHashMap(text):SetAsync("k", 1, 60)
	end },
})("%s", function(_, use)
	it("may have 128 bytes (D, L)", function()
		use(string.rep("é", 64))
		expect(function()
			use(string.rep("é", 64) .. "x")
		end).toThrow("InvalidParameter")
	end)

	it("cannot be blank or hold bytes 0 to 31 (L, R)", function()
		for _, text in { "", "  ", "a\0", "a\n", "a\31" } do
			expect(function()
				use(text)
			end).toThrow("InvalidParameter")
		end
	end)
end)

it("a string sort key may have 128 bytes (D)", function()
	map:SetAsync("k", 1, 60, string.rep("x", 128))
	expect(pcall(map.SetAsync, map, "k", 1, 60, string.rep("x", 129))).toBe(false)
end)

it("only a request finds out that a name is bad (R)", function()
	local unnamed = MemoryStoreService:GetQueue("")
	expect(pcall(unnamed.GetSizeAsync, unnamed)).toBe(false)
end)
