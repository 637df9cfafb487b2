"""What the figures do not say by themselves: above all, where an agent is weak, and why."""

REMARKS = [
    "A game that has one row against minimax has an agent that practised only that board.",
    "Connect 4 is no better than minimax on 5 rows and 6 columns. It did not practise that board, "
    "and minimax sees much of so small a game.",
    "On the smallest boards of Bridg-It, Domineering, Infection, Slimetrail, Stop-Gate and Traffic "
    "Lights the opening decides nearly every game, and the agents only draw level with minimax.",
    "Runs with the same settings can differ widely. Another of Dots and Boxes, on another "
    "processor, scored 48% against the first release's agent.",
    "In half of the games the agent is hardly ahead of the first release's on the default board. "
    "The opening decides most pairs between the two, and most of the new agents shared their "
    "minutes among several boards.",
    "Election, Houses, Pie, Sierpinski, Sim and Sprouts have the first release's agents, as new "
    "ones were no better. Election's figures are optimistic: its length of opening was chosen with "
    "the graded positions in view, and without that it errs on 1.5% with search and 5.6% alone.",
    "The Hackenbush agent learned on random pictures, and is weak on green ones and on the default "
    "picture. There [a second agent](boards.md#the-zoos-agents) plays in its place.",
    "Both Digital Deletions agents are far from perfect: one digit more or less can turn the "
    "result, and five minutes find little of the pattern. Welter's errs now and then on other "
    "starts. Use `best` in both.",
    "Sprouts and Pie are in no table. Two spots give too few positions to tell a trained agent "
    "from an untrained one, and Pie has only the instance that its agent trained on.",
]
