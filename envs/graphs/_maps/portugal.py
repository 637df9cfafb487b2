"""Portugal's 18 districts: which border which, and their shapes, sketched freehand."""

from pencilzero.envs import kit

PORTUGAL = """
Viana: Braga
Braga: Porto, Vila Real
Porto: Vila Real, Viseu, Aveiro
Vila Real: Viseu, Braganca
Braganca: Viseu, Guarda
Aveiro: Viseu, Coimbra
Viseu: Guarda, Coimbra
Guarda: Coimbra, Castelo Branco
Coimbra: Castelo Branco, Leiria
Castelo Branco: Leiria, Santarem, Portalegre
Leiria: Santarem, Lisboa
Santarem: Lisboa, Portalegre, Evora, Setubal
Portalegre: Evora
Evora: Setubal, Beja
Setubal: Beja
Beja: Faro
"""

# Each line of the map once, after the districts beside it. A point is west,north in hundredths
# of a degree.
_LINES = """
viana: 817,4181 821,4191 809,4203 820,4215 850,4208 866,4202 887,4187 884,4169 881,4161
viana braga: 881,4161 858,4165 842,4176 817,4181
braga: 881,4161 878,4147
braga: 817,4181 805,4182
braga porto: 878,4147 858,4136 832,4136 815,4139 796,4134
braga vila-real: 796,4134 786,4152 803,4166 805,4182
porto: 878,4147 873,4127 867,4114 865,4102
porto vila-real: 796,4134 789,4124 788,4111
porto viseu: 788,4111 805,4107 822,4104
porto aveiro: 822,4104 842,4099 865,4102
vila-real: 805,4182 790,4192 762,4187 742,4182 719,4192
vila-real viseu: 788,4111 766,4115 746,4121
vila-real braganca: 746,4121 737,4138 734,4156 720,4171 719,4192
braganca: 719,4192 700,4195 680,4199 657,4195 654,4168 635,4168 619,4158 640,4137 664,4125
braganca: 664,4125 675,4110 693,4103
braganca viseu: 746,4121 726,4114
braganca guarda: 726,4114 710,4115 693,4103
aveiro: 865,4102 868,4083 875,4064 879,4050
aveiro viseu: 822,4104 812,4088 825,4072 822,4054 832,4038
aveiro coimbra: 832,4038 850,4034 862,4046 879,4050
viseu guarda: 726,4114 738,4092 757,4080 755,4062 783,4048
viseu coimbra: 783,4048 806,4036 832,4038
guarda: 693,4103 680,4085 683,4058 679,4034 693,4025
guarda coimbra: 783,4048 776,4036 774,4023
guarda castelo-branco: 774,4023 752,4033 730,4038 718,4026 693,4025
coimbra: 879,4050 890,4019 889,4004
coimbra castelo-branco: 774,4023 783,4006 808,3997
coimbra leiria: 808,3997 824,4005 846,3998 868,4002 889,4004
castelo-branco: 693,4025 702,4014 687,4001 690,3987 701,3967 754,3966
castelo-branco leiria: 808,3997 820,3989 828,3977
castelo-branco santarem: 828,3977 818,3963 797,3966 782,3954
castelo-branco portalegre: 782,3954 768,3963 754,3966
leiria: 889,4004 903,3974 908,3960 925,3943 940,3936 934,3927
leiria santarem: 828,3977 848,3975 863,3972 871,3954 891,3945 900,3927
leiria lisboa: 900,3927 916,3923 934,3927
lisboa: 934,3927 942,3908 942,3893 950,3878 947,3870 915,3871 908,3882 898,3888
santarem lisboa: 900,3927 883,3918 880,3905 898,3888
santarem: 898,3888 893,3877
santarem portalegre: 782,3954 796,3940 809,3926 831,3914 820,3900
santarem evora: 820,3900 828,3885 852,3880
santarem setubal: 852,3880 873,3881 893,3877
portalegre: 754,3966 731,3946 724,3927 714,3911 696,3903 704,3887 726,3872
portalegre evora: 726,3872 744,3890 768,3895 796,3891 820,3900
evora: 726,3872 726,3862 733,3844 717,3827
evora setubal: 852,3880 859,3866 843,3851 819,3842 813,3827
evora beja: 813,3827 786,3829 756,3820 738,3827 717,3827
setubal: 893,3877 903,3867 925,3864 918,3853 921,3841 890,3850 878,3833 880,3812 888,3795
setubal: 888,3795 880,3790 880,3778
setubal beja: 813,3827 834,3812 827,3793 848,3779 880,3778
beja: 880,3778 881,3760 880,3744
beja: 717,3827 710,3818 694,3821 700,3803 726,3798 742,3775 751,3753
beja faro: 880,3744 852,3740 832,3743 808,3734 782,3745 751,3753
faro: 880,3744 890,3720 899,3702 866,3710 820,3708 790,3697 762,3711 740,3718 744,3738 751,3753
"""
_UNITS_NORTH = 0.032
_UNITS_WEST = 0.77 * _UNITS_NORTH  # the cosine of the latitude


def outline(district: str) -> list[kit.Point]:
    """A district's lines, joined end to end."""
    entries = (line.split(":") for line in _LINES.strip().split("\n"))
    points, *loose = [line.split() for beside, line in entries if district in beside.split()]
    while loose:
        line = next(line for line in loose if points[-1] in (line[0], line[-1]))
        loose.remove(line)
        points += (line if line[0] == points[-1] else line[::-1])[1:]
    degrees = (map(int, point.split(",")) for point in points[:-1])
    return [((950 - west) * _UNITS_WEST, (4215 - north) * _UNITS_NORTH) for west, north in degrees]
