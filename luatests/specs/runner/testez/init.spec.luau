return function()
	beforeAll(function(context)
		context.shared = "from init.spec"
		expect.extend({
			even = function(received)
				return { pass = received % 2 == 0, message = "odd" }
			end,
		})
	end)
end
