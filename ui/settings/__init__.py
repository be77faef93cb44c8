"""Every setting of every page, declared by kind of data. Together they are the ``View``, which is the URL's query."""
