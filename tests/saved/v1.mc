[M2] (gigalife)
#R B36/S23:T10,8
#G 4
#N glider
#C The smallest spaceship: one cell diagonally in 4 generations.
$$$$$$$.*$
4 0 0 1 0
5 0 0 2 0
6 0 0 3 0
..*$***$
4 5 0 0 0
5 6 0 0 0
6 7 0 0 0
7 0 4 0 8
