The top of an included file.

=== function hello(name)
~ return ", {name}"

=== function halve(ref number)
~ number = number / 2

=== function count_down(from)
{from > 0:
    {from}...
    ~ count_down(from - 1)
- else:
    Go.
}
