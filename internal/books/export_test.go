package books

// SpillEarly makes a few records fill the sorter, so that small tests merge runs from its file.
func SpillEarly() { sortBytes = 512 }
