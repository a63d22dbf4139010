-- The text of each error. The letters after each name are explained in surface.spec.luau.
local memstage = require("@memstage")
local MemoryStoreService = game:GetService("MemoryStoreService")
local sorted = MemoryStoreService:GetSortedMap("Sorted")
local hashed = MemoryStoreService:GetHashMap("Hashed")
local queue = MemoryStoreService:GetQueue("Queue")

local requestId = ` RequestId: 00%-{string.rep("%x", 32)}%-{string.rep("%x", 16)}%-00$`

-- Gives the error that a call raises, with "<id>" for its request id.
local function errorOf(call)
	local ok, problem = pcall(call)
	expect(ok).toBe(false)
	return (problem:gsub(requestId, " <id>"))
end

local expiration = "InvalidExpirationTime: The field 'expiration' time must be between 0 and 3,888,000."
local rangeCount = "InvalidRequest: Invalid value for max number of items to get. <id>"
local readCount = "InvalidParameter: The field count must be between 1 and 100. <id>"

-- stylua: ignore
it.each({
	{ "an empty key (L)", "InvalidParameter: The key field is required. <id>", function() sorted:GetAsync("") end },
	{ "a bad key (L)", "InvalidParameter: The provided key is not valid. <id>", function() sorted:GetAsync(string.rep("k", 129)) end },
	{ "an empty name (R)", "InvalidParameter: The name field is required. <id>", function() MemoryStoreService:GetHashMap(""):GetAsync("k") end },
	{ "a large value (L)", "ItemValueSizeTooLarge: The item value size is too large. <id>", function() queue:AddAsync(string.rep("x", 40_000), 60) end },
	{ "a range of 0 (L)", rangeCount, function() sorted:GetRangeAsync("Ascending", 0) end },
	{ "a range of 201 (L)", rangeCount, function() sorted:GetRangeAsync("Ascending", 201) end },
	{ "a read of 0 (L)", readCount, function() queue:ReadAsync(0) end },
	{ "a read of 101 (L)", readCount, function() queue:ReadAsync(101) end },
	{ "a negative expiration (L)", expiration, function() sorted:SetAsync("k", 1, -1) end },
	{ "an expiration past 45 days (L)", expiration, function() queue:AddAsync(1, 3_888_001) end },
	{ "a list of 0 (L)", expiration, function() hashed:ListItemsAsync(0) end },
	{ "a bad value (L)", "InvalidRequest: Unable to convert value to json.", function() hashed:SetAsync("k", print, 60) end },
	{ "a bad sort key (D)", "InvalidRequest: Unable to convert sortKey to a valid number or string.", function() sorted:SetAsync("k", 1, 60, {}) end },
	{ "a transform that raises (R)", "TransformCallbackFailed: Failed to invoke transformation function.", function() hashed:UpdateAsync("k", error, 60) end },
	{ "a missing argument (R)", "Argument 2 missing or nil", function() sorted:SetAsync("k", nil, 60) end },
	{ "no expiration (A)", "Argument 3 missing or nil", function() sorted:SetAsync("k", 1) end },
	{ "text for a number (R)", "Unable to cast string to int64", function() sorted:SetAsync("k", 1, "soon") end },
	{ "a number for a function (R)", "Unable to cast double to Function", function() sorted:UpdateAsync("k", 1, 60) end },
	{ "a dot for a colon (R)", "Expected ':' not '.' calling member function GetAsync", function() sorted.GetAsync("k") end },
	{ "an unknown member (R)", `Push is not a valid member of MemoryStoreQueue "{queue.Name}"`, function() queue:Push(1) end },
})("%s", function(_, text, call)
	expect(errorOf(call)).toBe(text)
end)

it("counts at the ends of their ranges, and a sort key of true, are accepted (D, L)", function()
	sorted:SetAsync("k", 1, 60, true)
	expect(sorted:GetRangeAsync("Ascending", 200)).toHaveLength(1)
	expect(queue:ReadAsync(100, false, 0)).toBeNil()
	expect(pcall(hashed.ListItemsAsync, hashed, 200)).toBe(true)
	expect(pcall(hashed.ListItemsAsync, hashed, 201)).toBe(false)
end)

local function write()
	hashed:SetAsync("k", "four", 60)
end

it("the memory quota (R)", function()
	memstage.setLimits({ gameMemory = 5, memoryPerPlayer = 0 })
	expect(errorOf(write)).toBe("TotalMemoryOverLimit: Memory usage of 6 bytes would exceed the quota of 5 bytes <id>")
end)

it("a rate limit (A), and then the server's own throttle (D, R)", function()
	memstage.setLimits({ gameUnits = 1, unitsPerPlayer = 0, throttleStart = 0, throttlePerPlayer = 0 })
	write()
	expect(errorOf(write)).toBe("TotalRequestsOverLimit: The rate of requests exceeds the allowed limit. <id>")
	expect(errorOf(write)).toBe("RequestThrottled: Recent MemoryStores requests hit one or more limits.")
end)

it("a fault of the service (D)", function()
	memstage.outage(1)
	expect(errorOf(write)).toBe("InternalError: Internal Error.")
end)

it("turning past the last page (R)", function()
	local pages = hashed:ListItemsAsync(200)
	while not pages.IsFinished do
		pages:AdvanceToNextPageAsync()
	end
	expect({ pcall(pages.AdvanceToNextPageAsync, pages) }).toEqual({ false, "No pages to advance to" })
end)

it("a failure reaches the console even when it is caught (R)", function()
	local lines = {}
	game:GetService("LogService").MessageOut:Connect(function(line)
		table.insert(lines, line)
	end)
	memstage.fail({ status = "AccessDenied" })
	pcall(write)
	task.wait()
	expect(lines).toEqual({ expect.stringContaining("AccessDenied") })
end)
