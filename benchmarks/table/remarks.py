"""What the figures do not say by themselves: above all, where an agent is weak, and why."""

REMARKS = [
    "A game that has one row against minimax has an agent that practised only that board.",
    "Connect 4 is no better than minimax on 5 rows and 6 columns. It did not practise that board, "
    "and minimax sees much of so small a game.",
    "On the smallest boards of Bridg-It, Domineering, Infection and Slimetrail the opening decides "
    "nearly every game, and the agents only draw level with minimax.",
    "The Hackenbush agent learned on random pictures, and is weak on green ones and on the default "
    "picture. There [a second agent](boards.md#the-zoos-agents) plays in its place.",
    "Both Digital Deletions agents are far from perfect: one digit more or less can turn the "
    "result, and five minutes find little of the pattern. Welter's errs now and then on other "
    "starts. Use `best` in both.",
    "Pen Soccer learns slowly. A game is some 150 kicks, so a run has few results to learn from.",
    "Sprouts and Pie are in no table. Two spots give too few positions to tell a trained agent "
    "from an untrained one, and Pie has only the instance that its agent trained on.",
]
