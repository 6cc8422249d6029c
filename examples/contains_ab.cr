// Some b directly follows an a.
#import pred
after_a = (# [pred] "a") >= 1
found = (# ("b" && after_a)) >= 1
