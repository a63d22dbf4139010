describe("utf8", function()
	local text = "aé€😀"

	it("encodes and decodes", function()
		expect(utf8.char(97, 0xE9, 0x20AC, 0x1F600)).toBe(text)
		expect({ utf8.codepoint(text, 2, -1) }).toEqual({ 0xE9, 0x20AC, 0x1F600 })
		expect(select(2, text:gsub(utf8.charpattern, ""))).toBe(4)
		local codes = {}
		for at, code in utf8.codes(text) do
			codes[at] = code
		end
		expect(codes).toEqual({ [1] = 97, [2] = 0xE9, [4] = 0x20AC, [7] = 0x1F600 })
	end)

	it("finds where characters start", function()
		expect({ utf8.offset(text, 3), utf8.offset(text, -1), utf8.offset(text, 0, 6), utf8.offset(text, 5) }).toEqual({ 4, 7, 4, 11 })
		expect(utf8.offset(text, 6)).toBe(nil)
		expect(function() utf8.offset(text, 1, 3) end).toThrow("initial position is a continuation byte")
	end)

	it("points at bytes that are not UTF-8", function()
		expect(utf8.len(text)).toBe(4)
		for _, bad in { "\255", "\192\128", "\226\130", utf8.char(0xD800) } do
			expect({ utf8.len("ok" .. bad) }).toEqual({ nil, 3 })
			expect(function() utf8.codepoint(bad) end).toThrow("invalid UTF-8 code")
		end
	end)

	it("has Roblox's graphemes and normal forms", function()
		local spans = {}
		for first, last in utf8.graphemes("xe\u{301}🇻🇳", 2) do
			table.insert(spans, `{first}-{last}`)
		end
		expect(spans).toEqual({ "2-4", "5-12" })
		expect(utf8.nfcnormalize("e\u{301}")).toBe("\u{E9}")
		expect(utf8.nfdnormalize("\u{E9}")).toBe("e\u{301}")
	end)
end)
