"""GRU4Rec: a recurrent network over a history."""
