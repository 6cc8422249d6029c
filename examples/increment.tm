// Adds 1 to a decimal number: the head walks to the last digit, and carries back from there.
version: 1
input: 0 1 2 3 4 5 6 7 8 9
left: _
right: _
start: walk
halt: done

walk 0 -> walk 0 R
walk 1 -> walk 1 R
walk 2 -> walk 2 R
walk 3 -> walk 3 R
walk 4 -> walk 4 R
walk 5 -> walk 5 R
walk 6 -> walk 6 R
walk 7 -> walk 7 R
walk 8 -> walk 8 R
walk 9 -> walk 9 R
walk _ -> add _ L

add 0 -> done 1 S
add 1 -> done 2 S
add 2 -> done 3 S
add 3 -> done 4 S
add 4 -> done 5 S
add 5 -> done 6 S
add 6 -> done 7 S
add 7 -> done 8 S
add 8 -> done 9 S
add 9 -> add 0 L
add _ -> done 1 S
