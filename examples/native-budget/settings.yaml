# The defaults: every PodDisruptionBudget also covers deletes and in-place updates.
{}
