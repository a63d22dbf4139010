describe("patterns", function()
	it("finds positions and captures", function()
		expect({ ("user_42"):find("(%a+)_(%d+)") }).toEqual({ 1, 7, "user", "42" })
		expect({ ("a.b"):find(".", 1, true) }).toEqual({ 2, 2 })
		expect({ ("abab"):find("^ab", -2) }).toEqual({ 3, 4 })
		expect({ ("ab"):find("", 3) }).toEqual({ 3, 2 })
		expect(("ab"):find("", 4)).toBe(nil)
		expect({ ("hello"):match("()ll()") }).toEqual({ 3, 5 })
	end)

	it("has balances, frontiers and back references", function()
		expect(("f(a(b)c)d)"):match("%b()")).toBe("(a(b)c)")
		expect(("cat concat cat"):gsub("%f[%w]cat%f[%W]", "dog")).toBe("dog concat dog")
		expect({ ([[say "it's" now]]):match([[(["'])(.-)%1]]) }).toEqual({ '"', "it's" })
	end)

	it("reads awkward sets", function()
		expect(("a]-^b"):match("[]^-]+")).toBe("]-^")
		expect(("a\0é"):match("[%z\128-\255]+")).toBe("\0é")
		expect(("é"):match("%a")).toBe(nil)
	end)

	it("iterates over empty matches too, and has no anchor in gmatch", function()
		local found = {}
		for word in ("ab,,c"):gmatch("[^,]*") do
			table.insert(found, word)
		end
		expect(found).toEqual({ "ab", "", "", "c", "" })
		expect(("a^a"):gmatch("^a")()).toBe("^a")
	end)

	it("replaces by template, table and function", function()
		expect({ ("a=1 b=2"):gsub("(%w)=(%w)", "%2%%%1[%0]", 1) }).toEqual({ "1%a[a=1] b=2", 1 })
		expect({ ("$a $b $c"):gsub("%$(%a)", { a = 1.5, b = false }) }).toEqual({ "1.5 $b $c", 3 })
		expect({ ("abc"):gsub("%a", string.byte) }).toEqual({ "979899", 3 })
		expect({ ("ab"):gsub("", "-") }).toEqual({ "-a-b-", 3 })
		expect({ ("aaa"):gsub("^a", "") }).toEqual({ "aa", 1 })
	end)

	for pattern, message in {
		["%"] = "malformed pattern (ends with '%')",
		["[a"] = "malformed pattern (missing ']')",
		["(a"] = "unfinished capture",
		["a)"] = "invalid pattern capture",
		["%1"] = "invalid capture index %1",
		["%b("] = "missing arguments to '%b'",
		["%fa"] = "missing '[' after '%f' in pattern",
		[("()"):rep(33)] = "too many captures",
		[("a?"):rep(250)] = "pattern too complex",
	} do
		it(`reports {message}`, function()
			expect(function() return ("a"):rep(250):match(pattern) end).toThrow(message)
		end)
	end

	it("refuses a bad replacement", function()
		expect(function() return ("a"):gsub("a", "50%") end).toThrow("invalid use of '%' in replacement string")
		expect(function() return ("a"):gsub("a", "%2") end).toThrow("invalid capture index")
		expect(function() return ("a"):gsub("a", { a = {} }) end).toThrow("invalid replacement value (a table)")
		expect(function() return ("a"):gsub("a", nil) end).toThrow("string/function/table expected, got nil")
	end)
end)
