# Joins C files into one, putting each file that they #include in quotes in place, once.
#
#     awk [-v header=NAME] -f amalgamate.awk FILE...
#
# With `header`, that one file stands for all the public C headers.

function fail(message) {
    print "amalgamate: " message >"/dev/stderr"
    exit 1
}

# Reads a whole file into lines[1..], and returns how many there are.
function read_lines(path, lines,    count, status, line) {
    while ((status = getline line <path) > 0)
        lines[++count] = line
    if (status < 0)
        fail("cannot read " path)
    close(path)
    return count
}

function resolve(name, includer,    path) {
    if (name ~ /^lfpool\//)
        return "include/" name
    path = includer
    sub(/[^\/]*$/, "", path)
    path = path name
    while (sub(/[^\/]+\/\.\.\//, "", path))
        continue
    return path
}

# The macros that change what a header declares, and so must come before any.
function is_switch(line) {
    return line ~ /^#define (_[A-Z_]+_SOURCE|LFPOOL_EXPORT_INLINES)( |$)/
}

function add_switch(line,    words) {
    split(line, words, " ")
    if (!seen[words[2]]++)
        switches = switches "#ifndef " words[2] "\n" line "\n#endif\n"
}

function visibility(change) {
    return "#ifdef __ELF__\n#pragma GCC visibility " change "\n#endif\n"
}

function add_file(path,    lines, count, i, parts) {
    if (seen[path]++ || (header && path ~ /^include\/.*\.h$/))
        return
    count = read_lines(path, lines)
    body = body "\n/* ---- " path " ---- */\n"
    for (i = 1; i <= count; i++) {
        if (is_switch(lines[i])) {
            add_switch(lines[i])
        } else if (lines[i] ~ /^#include ("|<lfpool\/)/) {
            split(lines[i], parts, /["<>]/)
            add_file(resolve(parts[2], path))
        } else if (is_hiding && lines[i] ~ /^#include </) {
            body = body visibility("pop") lines[i] "\n" visibility("push(hidden)")
        } else {
            body = body lines[i] "\n"
        }
    }
}

# What a private header declares must not be exported, or plugins would mix their copies' parts.
# The system's headers, which it may include, must stay visible.
function add_hidden(path) {
    if (seen[path])
        return
    body = body "\n" visibility("push(hidden)")
    is_hiding = 1
    add_file(path)
    is_hiding = 0
    body = body visibility("pop")
}

function print_banner(    lines, count, i) {
    print "/* lfpool, joined by `make amalgamation`. Make any change in the original files.\n *"
    count = read_lines("LICENSE", lines)
    for (i = 1; i <= count; i++)
        print " *" (lines[i] == "" ? "" : " " lines[i])
    print " */"
}

BEGIN {
    for (file = 1; file < ARGC; file++) {
        if (header && ARGV[file] ~ /\.h$/)
            add_hidden(ARGV[file])
        else
            add_file(ARGV[file])
    }
    print_banner()
    if (header)
        print switches "#include \"" header "\""
    printf "%s", body
}
