"""The six nodes. Each has `serve(shell)`: make the stage and its topics, join the graph, loop."""
