-- Hides a number from constant folding.
local function id(...)
	return ...
end

describe("numbers", function()
	it("print with the shortest digits", function()
		expect(`{1234567.5} {1e15} {1e21} {1e-7} {0.1 + 0.2} {-1 / 0} {0 / 0}`).toBe("1234567.5 1000000000000000 1e+21 1e-07 0.30000000000000004 -inf nan")
	end)

	it("keep the sign of zero", function()
		local zero, minusZero = id(0, -0)
		expect(`{zero * -5} {zero / -5} {minusZero + minusZero} {minusZero - zero} {-zero} {id(-1) / math.huge}`).toBe("-0 -0 -0 -0 -0 -0")
		expect(`{zero * 5} {minusZero + zero} {minusZero * minusZero} {minusZero * 2 % 3}`).toBe("0 0 0 0")
		expect(tostring(math.round(id(-0.001) * 100) / 100)).toBe("-0")
	end)

	it("take remainders as Luau does, inexactly above 2^53", function()
		expect({ id(-7) % 3, id(7) % -3, id(-7) // 2, math.fmod(-7, 3) }).toEqual({ 2, -2, -4, -1 })
		expect(id(2 ^ 60) % 7).toBe(0)
		expect(math.fmod(2 ^ 60, 7)).toBe(1)
	end)

	it("are read from strings", function()
		expect({ tonumber(" 1e2 "), tonumber("0x1F"), tonumber("-.5"), tonumber("zz", 36), tonumber("0xff", 16), id("10") + 1 }).toEqual({ 100, 31, -0.5, 1295, 255, 11 })
		for _, text in { "", "1_000", "0b1", "1e", "1 2", "0x", "nan(1 2)" } do
			expect(tonumber(text)).toBe(nil)
		end
		expect(tonumber("8", 8)).toBe(nil)
		expect(function() tonumber("1", 37) end).toThrow("base out of range")
	end)
end)

describe("math", function()
	it("is exact where the answer is", function()
		expect({ math.log10(1000), math.log(2 ^ 29, 2), math.log(1e15, 10), id(10) ^ 308, id(10) ^ -5, id(-8) ^ 3 }).toEqual({ 3, 29, 15, 1e308, 1e-5, -512 })
	end)

	it("gives the last digit that C does", function()
		expect(id(1.1) ^ 100).toBe(13780.61233982238)
		expect(math.pow(2.5, 7.3)).toBe(803.455935262596)
		expect(math.sin(math.pi)).toBe(1.2246467991473532e-16)
		expect(math.exp(1)).toBe(math.e)
		expect(math.atan2(1, -1)).toBe(2.356194490192345)
	end)

	it("rounds, clamps and blends", function()
		expect({ math.round(2.5), math.round(-2.5), math.round(0.49999999999999994), math.sign(-3), math.clamp(9, 1, 5) }).toEqual({ 3, -3, 0, -1, 5 })
		expect({ math.lerp(2, 4, 0.25), math.map(5, 0, 10, 100, 200), math.max(1, 0 / 0), math.ldexp(math.frexp(12)) }).toEqual({ 2.5, 150, 1, 12 })
		expect({ math.modf(-math.huge) }).toEqual({ -math.huge, -0 })
		expect({ math.isnan(math.nan), math.isinf(-math.huge), math.isfinite(math.nan) }).toEqual({ true, true, false })
		expect(function() math.clamp(1, 2, 1) end).toThrow("max must be greater than or equal to min")
	end)

	it("draws Luau's random numbers after a seed", function()
		math.randomseed(42)
		expect({ math.random(1000), math.random(-5, 5), math.random() }).toEqual({ 555, -3, 0.9202737237894263 })
		expect(function() math.random(0) end).toThrow("invalid argument #1 to 'random' (interval is empty)")
		expect(function() math.random(1, 5e9) end).toThrow("interval is empty")
	end)

	it("has Luau's noise", function()
		expect(math.noise(3, 4, 5)).toBe(0)
		expect(math.noise(1.3, -7.7, 0.2)).toBe(0.4206049144268036)
	end)
end)

describe("bit32", function()
	it("takes numbers modulo 2^32", function()
		expect({ bit32.band(-1), bit32.bor(2 ^ 32 + 1, 2), bit32.bxor(5, 1, 2), bit32.bnot(0), bit32.btest(1, 2) }).toEqual({ 0xFFFFFFFF, 3, 6, 0xFFFFFFFF, false })
	end)

	it("shifts and rotates either way", function()
		expect({ bit32.lshift(1, 31), bit32.lshift(1, 32), bit32.rshift(1, -4), bit32.arshift(2 ^ 31, 40) }).toEqual({ 2 ^ 31, 0, 16, 0xFFFFFFFF })
		expect({ bit32.lrotate(0x80000001, 33), bit32.rrotate(1, 1), bit32.byteswap(0x01020304) }).toEqual({ 3, 2 ^ 31, 0x04030201 })
	end)

	it("reads and writes fields", function()
		expect({ bit32.extract(0xABCD, 4, 8), bit32.replace(0xABCD, 0xF12, 4, 8), bit32.countlz(1), bit32.countrz(0) }).toEqual({ 0xBC, 0xA12D, 31, 32 })
		expect(function() bit32.extract(1, 30, 3) end).toThrow("trying to access non-existent bits")
	end)
end)
