local modules = script.Parent.modules

describe("require", function()
	it("gives one value by instance and by path", function()
		expect(require(modules.plain)).toBe(require("./modules/plain"))
		expect(require(modules.package)).toBe("inner")
	end)

	it("runs a clone afresh", function()
		local again = require(modules.plain:Clone())
		expect(again).toEqual({ name = "plain" })
		expect(again).never.toBe(require(modules.plain))
	end)

	it("makes a second thread wait for a module that yields", function()
		local first
		task.spawn(function() first = require(modules.slow) end)
		local second = require(modules.slow)
		expect(second).toBe(first)
	end)

	it("raises Roblox's errors", function()
		expect(function() require(modules) end).toThrow("Attempted to call require with invalid argument(s).")
		expect(function() require(modules.two) end).toThrow("Module code did not return exactly one value")
		expect(function() require(Instance.new("ModuleScript")) end).toThrow("Module code did not return exactly one value")
		expect(function() require(modules.selfish) end).toThrow("Requested module experienced an error while loading")
		expect(function() require(123) end).toThrow("Downloading asset failed")
	end)
end)
