-- The scripts of the Lua suite. Each keeps about `live` blocks, replaces them in no particular
-- order, walks what it holds, and returns a checksum.
local random = math.random
math.randomseed(1)

local workloads = {}

-- A scene of small trees. Random ones are rebuilt, and then all are visited.
function workloads.tables(live)
    local function tree(depth)
        if depth == 0 then return {weight = random(9)} end
        return {tree(depth - 1), tree(depth - 1)}
    end
    local function weigh(node)
        return node.weight or weigh(node[1]) + weigh(node[2])
    end
    local scene, count, sum = {}, live // 30, 0
    for i = 1, count do scene[i] = tree(3) end
    for _ = 1, 8 do
        for _ = 1, count // 2 do scene[random(count)] = tree(random(2, 4)) end
        for i = 1, count do sum = sum + weigh(scene[i]) end
    end
    return sum
end

-- A log of lines of many lengths. Random ones are rewritten, and then all are read.
function workloads.strings(live)
    local padding = ("x"):rep(160)
    local function line()
        return string.pack("j", random(0)) .. padding:sub(1, random(#padding))
    end
    local lines, sum = {}, 0
    for i = 1, live do lines[i] = line() end
    for _ = 1, 4 do
        for _ = 1, live // 2 do lines[random(live)] = line() end
        for i = 1, live do sum = sum + #lines[i] end
    end
    return sum
end

-- Event handlers, each a chain of closures. Random ones are replaced, and then all are called.
function workloads.closures(live)
    local function handler(length)
        local calls, rest = 0, length > 1 and handler(length - 1)
        return function(value)
            calls = calls + 1
            return rest and rest(value + calls) or value
        end
    end
    local handlers, count, sum = {}, live // 12, 0
    for i = 1, count do handlers[i] = handler(4) end
    for frame = 1, 12 do
        for _ = 1, count // 2 do handlers[random(count)] = handler(random(7)) end
        for i = 1, count do sum = sum + handlers[i](frame) end
    end
    return sum
end

-- Coroutines that yield from deep in a recursion. Each level takes a call frame from the heap.
function workloads.coroutines(live)
    local function descend(depth)
        if depth == 0 then return coroutine.yield(1) end
        return 1 + descend(depth - 1)
    end
    local function actor()
        local depth = random(180)
        return coroutine.wrap(function()
            while true do coroutine.yield(descend(depth)) end
        end)
    end
    local actors, count, sum = {}, live // 90, 0
    for i = 1, count do actors[i] = actor() end
    for _ = 1, 20 do
        for _ = 1, count // 4 do actors[random(count)] = actor() end
        for i = 1, count do sum = sum + actors[i](0) end
    end
    return sum
end

return workloads
