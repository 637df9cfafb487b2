"""Games with dice: chance makes some of the moves."""
