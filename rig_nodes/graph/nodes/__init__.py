"""The graph's processes. Each has `serve`, which takes a shell for each of its nodes: it makes
the stage and its topics, joins the graph, and loops.
"""
