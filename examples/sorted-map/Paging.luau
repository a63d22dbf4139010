--!strict
-- Walks a whole sorted map in order, one page of requests at a time.

export type Item = { key: string, value: any, sortKey: (number | string)? }

local Paging = {}

-- Calls `visit` for each item. It may remove the item that it is given.
function Paging.forEach(map: MemoryStoreSortedMap, pageSize: number, visit: (Item) -> ())
	local after: { key: string, sortKey: (number | string)? }? = nil
	repeat
		local page: { Item } = map:GetRangeAsync(Enum.SortDirection.Ascending, pageSize, after)
		for _, item in page do
			visit(item)
			-- The bound needs both parts: with only the sort key, the next page would skip every tie.
			after = { key = item.key, sortKey = item.sortKey }
		end
	until #page < pageSize
end

return Paging
