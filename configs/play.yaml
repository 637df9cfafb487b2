# env=NAME           the game, and env.OPTION=VALUE for its options; a trained agent names its own
game_file: null      # a Python file with a game of your own
agent: null          # plays the other seats and gives hints; by default zoo, or else minimax
seat: ["0"]          # yours, by number from 0 or by name: seat=white, seat=0,2, seat=all, seat=none
moves: ""            # start after these moves, as in moves='d4 c3'
difficulty: null     # from 0 to 1: a fresh instance of a puzzle
save: null           # write the game to this SVG file on leaving
seed: null           # of the agent and of a fresh puzzle; a new one each time if null
