"""New things: rule catalogues, random specs, tasks and worked examples."""
