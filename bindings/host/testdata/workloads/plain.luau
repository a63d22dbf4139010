-- servers 1 players 0 seconds 1
-- No requests, only the interpreter: classes, lists, strings, recursion and a generator.
local Stack = {}
Stack.__index = Stack

function Stack:push(item)
	table.insert(self.items, item)
	self.weight += item.weight
end

function Stack:pop()
	local item = self.items[#self.items]
	self.items[#self.items] = nil
	return item
end

local function steps(n)
	return if n <= 1 then 0 else 1 + steps(n // 2)
end

local nextId = coroutine.wrap(function()
	for id = 1, math.huge do
		coroutine.yield(id)
	end
end)

local checksum = 0
for _ = 1, 20 do
	local stack = setmetatable({ items = {}, weight = 0 }, Stack)
	for _ = 1, 2000 do
		local id = nextId()
		stack:push({ name = `crate {id}`, weight = id * 31 % 97 })
	end
	for _, item in stack.items do
		for place = 1, #item.name do
			checksum = bit32.bxor(checksum * 31 % 65521, item.name:byte(place))
		end
	end
	while #stack.items > 0 do
		checksum += steps(stack:pop().weight)
	end
end
assert(checksum > 0)
