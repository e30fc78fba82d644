MODEL (name post.busy);
SELECT day FROM post.daily WHERE heavy > 0
