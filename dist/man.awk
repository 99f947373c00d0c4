# Writes a man page into the folder for each "## COMMAND" of the command reference.

function roff(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

/^## / {
    if (page) close(page)
    name = substr($0, 4)
    gsub(/ /, "-", name)
    page = folder "/" name ".1"
    usage = ""
    named = 0
    print ".TH " toupper(name) " 1 \"\" \"Oarlock " version "\"" > page
    next
}

/^```/ {
    inside = !inside
    if (!inside) print ".fi\n.SH SEE ALSO\n.BR oar (1),\nand the manual in /usr/share/doc/oarlock" > page
    next
}

!inside { next }

/^Usage: / { usage = substr($0, 8); next }

# The description may run over several lines, of which the first sentence names the page.
!named {
    summary = $0
    sub(/\.( .*)?$/, "", summary)
    print ".SH NAME\n" name " \\- " roff(summary) "\n.SH SYNOPSIS\n" roff(usage) "\n.SH DESCRIPTION\n.nf" > page
    named = 1
}

/^(Examples|Commands):$/ { print ".SH " toupper(substr($0, 1, length($0) - 1)) "\n.nf" > page; next }

{ print roff($0) > page }
