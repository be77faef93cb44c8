"""Object detection: from a detector's output and its ground truth to mAP.

The way from an upload to a summary has four steps, each of which hands one value to the next.

1. Read (``read``): each side's files become ``RawAnnotations``.
2. Join (``join``): the two sides become one ``DetectionData``. ``loading`` and ``uploads`` run these two steps.
3. Match (``matching``): under a ``Protocol``, each detection is a true positive, a false positive or ignored.
4. Summarise (``summary``): mAP, errors, intervals and scenes are worked out from those matches, and put in words.

The last two know nothing of files, and know shapes only through their ``Geometry``.
"""
